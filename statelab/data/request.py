"""The data set that a link or a reopened run asks a page for."""

from dataclasses import dataclass, replace
from typing import Any, Self

from engines.settings import Config, Value
from statelab.data.kind import DataKind
from statelab.data.sets import OFFERED, DataSet, OwnReading, Shelf
from statelab.data.spec import TEST_FIELD, Link, names_of


@dataclass(frozen=True)
class Request:
    """Names here are only ever compared with those of the visitor's own files, and of the offered ones."""

    kind: DataKind[Any]
    files: str
    test: str | None  # None on a page that uses no test set
    options: dict[str, Any]
    is_whole: bool = True  # a link is not: it leaves out the options that name columns
    is_offered: bool = False  # then even a link is whole

    @classmethod
    def of(cls, data_set: DataSet, with_test: bool) -> Self:
        test = names_of(data_set.test) if with_test else None
        return cls(
            data_set.kind, names_of(data_set.files), test, data_set.options.changed(), is_offered=data_set.is_offered
        )

    @property
    def link(self) -> dict[str, Value]:
        """The files' names. Of an upload, only the options that are chosen from a fixed list."""
        declared = self.kind.options.settings()
        named = {self.kind.files_spec.LINK_FIELD: self.files, TEST_FIELD: self.test}
        private = {name for name, setting in declared.items() if setting.is_free_text and not self.is_offered}
        chosen = {name: value for name, value in self.options.items() if name not in private}
        return {name: value for name, value in named.items() if value} | chosen

    @classmethod
    def in_link(cls, link: Link, kind: DataKind[Any], is_whole: bool = True) -> Self:
        """The way back from `link`, and from the link of a spec that reads files."""
        options = {name: setting.check(link[name]) for name, setting in kind.options.settings().items() if name in link}
        test = str(link.get(TEST_FIELD, "")) if kind.takes_test_set else None
        return cls(kind.kept_as, str(link.get(kind.files_spec.LINK_FIELD, "")), test, options, is_whole)

    def with_its_files(self, shelf: Shelf, fingerprint: str = "") -> list[DataSet]:
        """The visitor's own, best first: one that a run with this fingerprint learned from, and then the last used."""
        found = [
            data_set
            for data_set in shelf.last_used_first()
            if data_set.kind is self.kind and names_of(data_set.files) == self.files and not data_set.is_offered
        ]
        return sorted(found, key=lambda data_set: fingerprint not in data_set.fingerprints)

    def answer(self, shelf: Shelf, fingerprint: str = "") -> DataSet | None:
        """None if a file is missing. Files that are now read in another way are kept a second time, as asked."""
        found = [
            each for each in self.with_its_files(shelf, fingerprint) if self.test in (None, "", names_of(each.test))
        ]
        exact = next((data_set for data_set in found if data_set == self._as_asked(data_set)), None)
        return exact or (shelf.add(self._as_asked(found[0])) if found else None)

    def among_offered(self, shelf: Shelf) -> DataSet | None:
        """The server's data set of that name, read as asked. The shelf is left as it is."""
        shelf.offerings.expect(key := OFFERED + self.files)
        found = shelf.offerings.ready().get(key)
        if found is None or self.test not in (None, "", names_of(found.test)):
            return None
        return OwnReading(self.kind, self.kind.options.from_settings(self.options), self.test != "").applied_to(found)

    def _as_asked(self, data_set: DataSet) -> DataSet:
        base: Config = self.kind.options() if self.is_whole else data_set.options
        test = () if self.test == "" else data_set.test
        return replace(data_set, options=base.with_settings(**self.options), test=test)
