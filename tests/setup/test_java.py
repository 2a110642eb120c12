"""Finding Java, doing without it, and downloading it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import mekatwin_bridge as bridge
from mekatwin.cli.doctor import doctor
from mekatwin_bridge.__main__ import prepare
from mekatwin_bridge.runtime import UTF8_MESSAGES, find_java

posix = pytest.mark.skipif(os.name != "posix", reason="the stand-in for Java is a shell script")


def write_java(home, script):
    (home / "bin").mkdir(parents=True)
    (home / "bin" / "java").write_text(f"#!/bin/sh\n{script}\n")
    (home / "bin" / "java").chmod(0o755)
    return home


def test_without_java_an_estimator_says_so_and_nothing_is_downloaded(bare_machine, server, capsys):
    with pytest.raises(bridge.JavaUnavailable, match=r"^No Java was found.*17 or later[^\n]*$"):
        bridge.BinaryRelevance().fit([[0]], [[0, 1]])
    doctor()
    shown = capsys.readouterr().out
    assert "No Java was found" in shown
    assert shown.count("MEKATWIN_JARS") == len(bare_machine.jars)
    assert "yeast.csv.gz" in shown
    assert server.requested == []


@posix
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("exit 1", "does not run"),
        (r"printf ' java.home = /\n java.vendor = A\n java.version = 1.8.0_402\n' >&2", "is Java 1.8.0_402"),
    ],
)
def test_an_unfit_java_is_named_or_passed_over(bare_machine, tmp_path, monkeypatch, script, cause):
    monkeypatch.setenv("JAVA_HOME", str(write_java(tmp_path / "old", script)))
    with pytest.raises(bridge.JavaUnavailable, match=cause):
        find_java()
    (tmp_path / "java").symlink_to(bare_machine.java.executable)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_java() == bare_machine.java


@posix
@pytest.mark.parametrize("variable", ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"])
def test_java_is_found_whatever_heap_the_environment_asks_for(variable, tmp_path, monkeypatch):
    java = find_java()
    (tmp_path / "java").symlink_to(java.executable)  # A new path, as what is known of one is remembered.
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv(variable, "-Xms300m")
    assert find_java() == java


@posix
def test_the_set_up_announces_one_download_which_the_bridge_then_finds(
    bare_machine, server, tmp_path, monkeypatch, capsys
):
    write_java(tmp_path / "archive" / "jre", f"exec '{bare_machine.java.executable}' \"$@\"")
    shutil.make_archive(server.folder / "jre", "gztar", tmp_path / "archive")
    index = {"linux": {"amd64": {"jdk@zulu-jre": {"21.0.1": f"tgz+{server.url}/jre.tar.gz"}}}}
    (server.folder / "index.json").write_text(json.dumps(index))
    (tmp_path / "jars").mkdir()
    for jar in bare_machine.jars.values():
        shutil.copy(jar, tmp_path / "jars")
    monkeypatch.setenv("MEKATWIN_JARS", str(tmp_path / "jars"))

    prepare()
    assert f"once, into {bare_machine.cache}" in capsys.readouterr().out
    assert server.requested == ["/index.json", "/jre.tar.gz"]

    prepare()
    doctor()
    shown = capsys.readouterr().out
    assert "Downloading" not in shown
    assert bare_machine.java.version in shown
    assert shown.split("JVM")[1].split()[0] == "starts"
    assert bridge.BinaryRelevance().fit([[0]], [[0, 1]]).predict([[0]]).tolist() == [[0, 1]]
    assert len(server.requested) == 2


@pytest.mark.parametrize("index", [None, "<html>Please\nlog in</html>", ""])
def test_a_failed_download_of_java_says_what_to_do(bare_machine, server, index):
    if index is not None:
        (server.folder / "index.json").write_text(index)
    for attempt in 1, 2:
        with pytest.raises(bridge.JavaUnavailable, match=r"^[^\n]*install Java 17 or later yourself[^\n]*$"):
            prepare()
        assert server.requested.count("/index.json") >= attempt


@posix
def test_java_is_found_whatever_code_page_it_writes_in(bare_machine, tmp_path, monkeypatch):
    lines = r" java.home = /Jos\303\251\r\n java.vendor = A\r\n java.version = 21\r\n user.name = Jos\351\r\n"
    monkeypatch.setenv("JAVA_HOME", str(write_java(tmp_path / "jre", f"printf '{lines}' >&2")))
    # As on Windows, where it raises on what is not UTF-8.
    monkeypatch.setattr(os, "fsdecode", lambda text: text.decode() if isinstance(text, bytes) else str(text))
    assert find_java() == (Path("/José"), "21", "A")


def test_java_is_told_to_write_utf_8(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    command = [find_java().executable, "-Dfile.encoding=Cp1252", *UTF8_MESSAGES, "-Dwho=José"]
    answer = subprocess.run([*command, "-XshowSettings:properties", "-version"], capture_output=True)
    assert "who = José".encode() in answer.stderr


def test_without_a_writable_cache_the_jvm_says_so_in_one_line(bare_machine, tmp_path, monkeypatch):
    bare_machine.cache.write_text("a file, not a folder")
    monkeypatch.setenv("JAVA_HOME", str(bare_machine.java.home))
    (tmp_path / "jars").mkdir()
    for jar in bare_machine.jars.values():
        shutil.copy(jar, tmp_path / "jars")
    monkeypatch.setenv("MEKATWIN_JARS", str(tmp_path / "jars"))
    with pytest.raises(bridge.JavaUnavailable, match=r"^Cannot write to [^\n]*MEKATWIN_CACHE\.$"):
        bridge.BinaryRelevance().check()
