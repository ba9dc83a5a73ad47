"""The downloads, against a server on loopback that fails in each way that a real one can."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from benchmarks.support.driving import free_port
from engines.errors import InputError
from engines.runtime import downloads
from engines.text import builtin
from tests.support import disk_full_after

LOADERS = {"imdb": builtin.imdb, "newsgroups": builtin.newsgroups}


def reviews_file(name):
    return pd.DataFrame({"text": [f"bad {name}", "good"], "label": [0, 1]}).to_parquet()


def newsgroups_file(_):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for part in ("test", "train"):
            for group in ("sci.space", "rec.autos", "rec", "comp.os.ms-windows.misc"):
                folder = tarfile.TarInfo(f"20news-bydate-{part}/{group}")
                folder.type, folder.mode = tarfile.DIRTYPE, 0o755
                archive.addfile(folder)
                for number in (9, 100, 21):
                    text = f"{part} {group} {number}\r\ncafé".encode("latin-1")
                    post = tarfile.TarInfo(f"{folder.name}/{number}")
                    post.size = len(text)
                    archive.addfile(post, io.BytesIO(text))
    return content.getvalue()


class Mirror(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Captured output is a file, which a test of a full disk could not write to."""

    def do_GET(self):
        content, fault = self.server.files[self.path], self.server.fault
        if fault != "silence":
            self.send_response(503 if fault == "error" else 200)
            self.send_header("Content-Length", len(content))
            self.end_headers()
            self.wfile.write(
                {"checksum": content[::-1], "stall": content[:99], "cut": content[:99]}.get(fault, content)
            )
        if fault in ("silence", "stall"):
            self.rfile.read()  # until the client gives up


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Every download comes from it. Its `fault` says how it fails."""
    monkeypatch.setenv("STATELAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.files, server.fault = {}, None

    def mirrored(download, make):
        content = server.files[f"/{download.name}"] = make(download.name)
        url = f"http://127.0.0.1:{server.server_port}/{download.name}"
        return download._replace(url=url, sha256=hashlib.sha256(content).hexdigest())

    for name, make in (("imdb", reviews_file), ("newsgroups", newsgroups_file)):
        monkeypatch.setitem(builtin.DOWNLOADS, name, [mirrored(each, make) for each in builtin.DOWNLOADS[name]])
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def assert_nothing_is_broken(name):
    """The cache is empty, and another try succeeds."""
    assert list(builtin.DOWNLOADS[name][0].path.parent.iterdir()) == []
    assert not builtin.is_downloaded(name)
    assert LOADERS[name](print).test.texts
    assert builtin.is_downloaded(name)


@pytest.mark.parametrize("name", LOADERS)
def test_a_corpus_downloads_with_progress_and_then_needs_no_server(mirror, name):
    progress = []
    corpus = LOADERS[name](progress.append)
    assert progress[-1].fraction == 1
    mirror.fault = "error"
    assert LOADERS[name](print).fingerprint == corpus.fingerprint


def test_imdb_has_its_labels_and_its_test_set(mirror):
    corpus = builtin.imdb(print)
    assert (corpus.labels, corpus.texts[0][:9], corpus.test.texts[0][:8]) == (("neg", "pos"), "bad train", "bad test")


def test_newsgroups_is_what_scikit_learn_reads_from_the_same_archive(mirror, tmp_path, monkeypatch):
    from sklearn.datasets import _twenty_newsgroups as source

    (ours,) = builtin.DOWNLOADS["newsgroups"]
    monkeypatch.setattr(source, "ARCHIVE", source.ARCHIVE._replace(url=ours.url, checksum=ours.sha256))
    corpus = builtin.newsgroups(print)
    for subset, part in (("train", corpus), ("test", corpus.test)):
        theirs = source.fetch_20newsgroups(data_home=tmp_path / "theirs", subset=subset)
        assert part.texts == tuple(theirs.data)
        assert part.labels == tuple(theirs.target_names[label] for label in theirs.target)


@pytest.mark.parametrize("name", LOADERS)
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("checksum", "did not match its checksum"),
        ("error", "gave error 503"),
        ("cut", "stopped part of the way"),
        ("stall", "stopped part of the way"),
        ("silence", "did not answer"),
    ],
)
def test_a_failing_server_gives_a_plain_message(mirror, monkeypatch, name, fault, message):
    with monkeypatch.context() as patch, pytest.raises(InputError, match=message):
        patch.setattr(mirror, "fault", fault)
        if fault in ("stall", "silence"):
            patch.setattr(downloads, "PATIENCE", 1)
        LOADERS[name](print)
    assert_nothing_is_broken(name)


@pytest.mark.parametrize("name", LOADERS)
def test_a_command_says_plainly_that_there_is_no_connection(mirror, monkeypatch, cli, name):
    nowhere = [each._replace(url=f"http://127.0.0.1:{free_port()}/") for each in builtin.DOWNLOADS[name]]
    with monkeypatch.context() as patch:
        patch.setitem(builtin.DOWNLOADS, name, nowhere)
        assert "seems to be offline" in cli("tm", "train", f"builtin:{name}", fails=True)
    assert_nothing_is_broken(name)


@pytest.mark.parametrize("name", LOADERS)
def test_a_full_disk_is_not_taken_for_being_offline(mirror, name):
    with pytest.raises(InputError, match="Make room"), disk_full_after(99):
        LOADERS[name](lambda _: None)
    assert_nothing_is_broken(name)


def test_a_cancelled_download_leaves_nothing(mirror):
    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        builtin.imdb(cancel)
    assert_nothing_is_broken("imdb")


@pytest.mark.parametrize("name", LOADERS)
def test_a_copy_that_was_cut_short_is_downloaded_again(mirror, name):
    corpus, path = LOADERS[name](print), builtin.DOWNLOADS[name][0].path
    path.write_bytes(path.read_bytes()[:99])
    assert LOADERS[name](print).fingerprint == corpus.fingerprint


def test_the_installed_reviews():
    assert builtin.reviews().balance == {"neg": 16_765, "pos": 16_765}
