"""Fetching and checking the jars, against a Maven repository on loopback."""

import pytest

from mekatwin_bridge import JavaUnavailable
from mekatwin_bridge.classpath import fetch, locate
from mekatwin_jars import MULAN


def publish(server, content):
    folder = server.folder.joinpath(*MULAN.group.split("."), MULAN.artifact, MULAN.version)
    folder.mkdir(parents=True)
    (folder / MULAN.file_name).write_bytes(content)


def test_a_jar_is_fetched_once_and_again_if_it_is_damaged(bare_machine, server):
    publish(server, content := bare_machine.jars[MULAN].read_bytes())
    path = fetch(MULAN)
    assert path.is_relative_to(bare_machine.cache)
    server.requested.clear()
    assert fetch(MULAN) == path
    assert server.requested == []

    path.write_bytes(content[:1000])
    assert locate(MULAN) is None
    assert fetch(MULAN).read_bytes() == content


def test_a_download_with_another_hash_is_not_kept(bare_machine, server):
    publish(server, b"something else")
    with pytest.raises(JavaUnavailable, match=MULAN.sha256):
        fetch(MULAN)
    assert list(bare_machine.cache.rglob("*.jar")) == []


def test_a_jar_that_cannot_be_fetched_says_where_to_put_it(bare_machine):
    with pytest.raises(JavaUnavailable, match=r"mulan-1\.4\.0\.jar.*MEKATWIN_JARS"):
        fetch(MULAN)


def test_a_wrong_jar_in_the_users_folder_is_named(bare_machine, tmp_path, monkeypatch):
    (tmp_path / MULAN.file_name).write_bytes(b"something else")
    monkeypatch.setenv("MEKATWIN_JARS", str(tmp_path))
    with pytest.raises(JavaUnavailable, match=f"is not {MULAN.coordinates}"):
        fetch(MULAN)


def test_a_cache_that_cannot_be_written_names_its_variable(bare_machine):
    bare_machine.cache.write_text("a file, not a folder")
    with pytest.raises(JavaUnavailable, match="MEKATWIN_CACHE"):
        fetch(MULAN)
