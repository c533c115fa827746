import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from unbraid import InputError
from unbraid.corpora.sources import Source, locate

NAMES = ("words/table.tsv*", "words/dump.jsonl")


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """The address of a file on a local server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "dump.jsonl").write_text("published")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/dump.jsonl"
        server.shutdown()


def test_the_data_folder_comes_first(publisher, tmp_path, monkeypatch):
    (tmp_path / "words").mkdir()
    for name in ("table.tsv.gz", "dump.jsonl", "sample.jsonl"):
        (tmp_path / "words" / name).touch()
    monkeypatch.setenv("UNBRAID_DATA", str(tmp_path))
    assert locate(Source("Words", NAMES, publisher), tmp_path / "cache").name == "table.tsv.gz"
    assert not (tmp_path / "cache").exists()


def test_a_corpus_is_downloaded_once(publisher, tmp_path):
    source = Source("Words", NAMES, publisher, hashlib.sha256(b"published").hexdigest())
    assert locate(source, tmp_path / "cache").read_text() == "published"
    (tmp_path / "site" / "dump.jsonl").unlink()
    assert locate(source, tmp_path / "cache").read_text() == "published"


@pytest.mark.parametrize(
    ("suffix", "sha256", "cause"), [("x", None, "HTTPError"), ("", "0" * 64, "checksum")]
)
def test_a_failed_download_says_what_to_put_where(suffix, sha256, cause, publisher, tmp_path):
    with pytest.raises(InputError, match=f"{cause}.*words/dump.jsonl in .*UNBRAID_DATA"):
        locate(Source("Words", NAMES, publisher + suffix, sha256), tmp_path / "cache")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
