import functools
import hashlib
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest

from engines.errors import InputError
from engines.text import builtin


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    checksums = {}
    for name in builtin.IMDB_SHA256:
        pd.DataFrame({"text": [f"bad {name}", "good"], "label": [0, 1]}).to_parquet(tmp_path / name)
        checksums[name] = hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def stop():
        server.shutdown()
        server.server_close()

    yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/", checksums=checksums, stop=stop)
    stop()


def test_imdb_downloads_with_progress_and_then_works_offline(mirror):
    progress = []
    corpus = builtin.imdb(progress.append, mirror.url, mirror.checksums)
    assert (corpus.labels, corpus.test.texts[0][:8]) == (("neg", "pos"), "bad test")
    assert 1 in [item.fraction for item in progress]
    mirror.stop()
    assert builtin.is_downloaded("imdb")
    assert builtin.imdb(print, mirror.url, mirror.checksums).fingerprint == corpus.fingerprint


def test_a_wrong_checksum_keeps_nothing(mirror):
    with pytest.raises(InputError, match="did not match its checksum"):
        builtin.imdb(print, mirror.url)
    assert not builtin.is_downloaded("imdb")


def test_being_offline_is_said_plainly(mirror):
    mirror.stop()
    with pytest.raises(InputError, match="offline"):
        builtin.imdb(print, mirror.url, mirror.checksums)


def test_newsgroups_through_scikit_learns_own_downloader(mirror, tmp_path, monkeypatch):
    import tarfile

    from sklearn.datasets import _twenty_newsgroups as source

    for part in ("train", "test"):
        for group in ("sci.space", "rec.autos"):
            (folder := tmp_path / "tree" / f"20news-bydate-{part}" / group).mkdir(parents=True)
            (folder / "1").write_text(f"{part} {group}")
    with tarfile.open(tmp_path / "news.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "tree", ".")
    checksum = hashlib.sha256((tmp_path / "news.tar.gz").read_bytes()).hexdigest()
    monkeypatch.setattr(source, "ARCHIVE", source.ARCHIVE._replace(url=mirror.url + "news.tar.gz", checksum=checksum))
    corpus = builtin.newsgroups(print)
    assert sorted(corpus.test.texts) == ["test rec.autos", "test sci.space"]
    assert builtin.is_downloaded("newsgroups")


def test_the_installed_reviews():
    assert builtin.reviews().balance == {"neg": 16_765, "pos": 16_765}
