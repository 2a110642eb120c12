"""Fetching and checking the jars, against a Maven repository on loopback."""

import time

import pytest

from mekatwin_bridge import JavaUnavailable
from mekatwin_bridge.classpath import fetch, locate
from mekatwin_jars import MULAN

UNPINNED = MULAN._replace(sha256=None)
LOGIN_PAGE = b"<html>Please log in</html>"


def publish(server, content):
    folder = server.folder.joinpath(*MULAN.group.split("."), MULAN.artifact, MULAN.version)
    folder.mkdir(parents=True)
    (folder / MULAN.file_name).write_bytes(content)
    return folder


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


@pytest.mark.parametrize("flaw", ["login page", "empty", "cut short", "damaged"])
def test_nothing_bad_is_kept_even_without_a_pinned_hash(bare_machine, server, flaw):
    whole = bare_machine.jars[MULAN].read_bytes()
    damaged = whole[:50_000] + bytes(200) + whole[50_200:]
    publish(
        server, {"login page": LOGIN_PAGE, "empty": b"", "cut short": whole[:-999], "damaged": damaged}[flaw]
    )
    with pytest.raises(JavaUnavailable, match=r"^[^\n]*not a whole jar[^\n]*MEKATWIN_JARS\.$"):
        fetch(UNPINNED)
    assert list(bare_machine.cache.rglob("*.jar")) == []


def test_a_login_page_in_the_cache_is_replaced_and_an_empty_checksum_does_no_harm(bare_machine, server):
    folder = publish(server, content := bare_machine.jars[MULAN].read_bytes())
    (folder / f"{MULAN.file_name}.sha1").touch()
    fetch(UNPINNED).write_bytes(LOGIN_PAGE)
    assert fetch(UNPINNED).read_bytes() == content


def test_a_busy_repository_is_asked_again_without_a_long_sleep(bare_machine, server, monkeypatch):
    publish(server, bare_machine.jars[MULAN].read_bytes())
    monkeypatch.setattr(time, "sleep", (sleeps := []).append)
    server.refusals += [429] * 4
    with pytest.raises(JavaUnavailable, match=r"^[^\n]*status 429, so try again later[^\n]*$"):
        fetch(MULAN)
    assert fetch(MULAN).is_file()
    assert 0 < sum(sleeps) < 3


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
