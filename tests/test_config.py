import re
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.rig.daemon import ROOT
from edge import config
from edge.errors import ConfigError

FIRST_RELEASE = Path(__file__).with_name("config_v1.toml")


@pytest.fixture
def load(tmp_path):
    def load(text="", overrides=None):
        file = tmp_path / "config.toml"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return config.load(file, overrides)

    return load


def test_runs_with_no_file(monkeypatch, tmp_path):
    monkeypatch.setattr(config, "DEFAULT_PATH", tmp_path / "absent.toml")
    loaded = config.load()
    assert (loaded.camera.source, str(loaded.mqtt.address)) == ("auto", "mqtt://localhost:1883")
    assert loaded.root_topic == f"pupild/{loaded.device_id}"


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(ConfigError, match=r"absent\.toml: No such file"):
        config.load(tmp_path / "absent.toml")


def test_the_first_releases_file_opens_whole():
    def check(table, loaded):
        for key, value in table.items():
            found = getattr(loaded, key)
            if isinstance(value, dict):
                check(value, found)
            else:
                assert found == (type(found)(value) if isinstance(found, tuple | Path) else value), key

    check(tomllib.loads(FIRST_RELEASE.read_text()), config.load(FIRST_RELEASE))


def test_flags_beat_variables_which_beat_credentials_and_the_file(load, monkeypatch, tmp_path):
    text = 'device_id = "file"\n[mqtt]\nusername = "u"\npassword = "file"'
    assert load(text).device_id == "file"
    (tmp_path / "mqtt-password").write_text("credential\r\n")
    (tmp_path / "web-token").write_text("\n")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    assert (load(text).mqtt.password, load(text).web.token) == ("credential", None)
    monkeypatch.setenv("PUPILD_DEVICE_ID", "007")
    monkeypatch.setenv("PUPILD_MQTT_PASSWORD", "[1]")
    assert (load(text).device_id, load(text).mqtt.password) == ("007", "[1]")
    assert load(text, {"device_id": "flag"}).device_id == "flag"
    assert load(text, {"device_id": None}).device_id == "007"


def test_variables_spell_every_type(load, monkeypatch):
    for name, text in {
        "TRACKER_ROTATION": "90",
        "TRACKER_MIRRORED": "true",
        "CAMERA_SIZE": "[640, 480]",
        "STREAMS_PUPILS_MAX_HZ": "2.5",
        "WEB": "[::1]:9000",
        "MODEL": "paper",
    }.items():
        monkeypatch.setenv(f"PUPILD_{name}", text)
    loaded = load()
    assert (loaded.tracker.rotation, loaded.tracker.mirrored, loaded.tracker.model) == (90, True, "paper")
    assert (loaded.camera.size, loaded.streams.pupils.max_hz) == ((640, 480), 2.5)
    assert (loaded.web.host, loaded.web.port) == ("::1", 9000)


def test_a_file_saved_on_windows_reads_like_a_clean_one(load):
    saved = FIRST_RELEASE.read_text().replace("\n", "\r\n").encode("utf-8-sig")
    assert load(saved) == config.load(FIRST_RELEASE)


def test_a_webcams_index_needs_no_quotes(load):
    assert load("[camera]\nsource = 0").camera.source == "0"


def test_the_kiosk_preset_yields_to_settings(load):
    streams = load('preset = "kiosk"\n[streams.gaze]\nenabled = true').streams
    assert (streams.pupils.enabled, streams.gaze.enabled, streams.event.enabled) == (False, True, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tracker]\nrotaton = 90", "unknown key 'tracker.rotaton'; did you mean tracker.rotation?"),
        ("rotation = 90", "unknown key 'rotation'; did you mean tracker.rotation?"),
        ("[camra]", "unknown key 'camra'; did you mean camera?"),
        ("[tracker]\nrotation = 45", "tracker.rotation = 45: Expected 0 or 90 or 180 or 270"),
        ('[tracker]\nmirrored = "yes"', "tracker.mirrored = 'yes': Expected `bool`"),
        ("[camera]\nfps = nan", "camera.fps = nan"),
        ("[streams.gaze]\nmax_hz = 0", "streams.gaze.max_hz = 0"),
        ('camera = "picamera"', "camera must be a table"),
        ('device_id = "a/#"', "device_id needs 1 to 64 characters and no /, + or #, not 'a/#'"),
        ('[mqtt]\nbroker = "ssl://h:8883"', "[mqtt] broker must be mqtt://"),
        ("[camera]\nexposure_ms = 1000", "exposure_ms"),
        ('[mqtt]\nbroker = "http://h"', "[mqtt] broker must be mqtt://"),
        ('[mqtt]\nbroker = "mqtt://h:99999"', "'mqtt://h:99999'"),
        ('[mqtt]\nprefix = "a/+"', "prefix must be a topic"),
        ('[mqtt]\nca_file = "ca.pem"', "need an mqtts:// or wss:// broker"),
        ("[gaze]\nlong_blink_min_ms = 9000", "[gaze] the shortest long blink (9 s) must be shorter"),
        ("version = 2", "version = 2: Expected 1"),
        ("[mqtt]\nbroker = mqtt://h", "not valid TOML: Invalid value (at line 2"),
        ('device_id = "é"'.encode("utf-16"), "not UTF-8 text"),
        pytest.param("#" * 2_000_000, "1 MB at most", id="huge"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_mistake_is_named_in_one_line(load, text, message):
    with pytest.raises(ConfigError) as caught:
        load(text)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("PUPILD_BROKR", "x", "unknown variable PUPILD_BROKR; did you mean PUPILD_BROKER?"),
        ("PUPILD_CAMERA_FPS", "fast", "PUPILD_CAMERA_FPS: camera.fps = 'fast'"),
        ("PUPILD_CAMERA_SIZE", "[640, 4]", "camera.size = [640, 4]: Expected `int` >= 64"),
        ("PUPILD_WEB", "8080", "web needs HOST:PORT, not '8080'"),
    ],
)
def test_a_wrong_variable_is_named(load, monkeypatch, name, text, message):
    monkeypatch.setenv(name, text)
    with pytest.raises(ConfigError, match=re.escape(message)):
        load()


@pytest.mark.parametrize(
    "text",
    [
        "[mqtt]\npassword = 271828",
        "[mqtt]\npasword = '271828'",
        "[mqtt]\nbroker = 'mqt://u:271828@h'",
        "[mqtt]\nbroker = 'mqtt://u:271828/x@h'",
        "[mqtt]\nbroker = ['mqtt://u:271828@h']",
        "[web]\ntoken = '271828'",
        "[camera]\nsource = ['rtsp://h/?password=271828']",
    ],
)
def test_errors_hold_no_secret(load, text):
    with pytest.raises(ConfigError) as caught:
        load(text)
    assert "271828" not in str(caught.value)


def test_cloned_cards_differ_by_their_boards(load, monkeypatch, tmp_path):
    serial, cloned = tmp_path / "serial-number", tmp_path / "machine-id"
    cloned.write_text("the same on both cards")
    monkeypatch.setattr(config, "SERIAL_FILES", (serial, cloned))
    ids = []
    for number in ("10000000aaaa0001", "10000000aaaa0002", "10000000aaaa0001"):
        serial.write_text(number + "\0")
        ids.append(load().device_id)
    assert ids[0] == ids[2] != ids[1]


@given(
    key=st.sampled_from([*config.KEYS, "web"]),
    value=st.text() | st.integers() | st.floats() | st.booleans() | st.lists(st.integers()),
)
def test_any_value_is_taken_or_refused_plainly(key, value):
    with suppress(ConfigError):
        assert config.load(FIRST_RELEASE, {key: value}).root_topic.isprintable()


def test_the_example_file_shows_true_defaults(load):
    example = (ROOT / "deploy/config.toml").read_text()
    defaults = re.sub(r"(?m)^# Example.*\n.*\n", "", example)
    assert load(re.sub(r"(?m)^#(?=\w)", "", defaults)) == load(example) == load()
    assert load(re.sub(r"(?m)^#(?=\w)", "", example)).device_id == "bedside"


def test_every_key_is_in_the_manual():
    page = (ROOT / "docs/reference/configuration.md").read_text()
    assert [key for key in config.KEYS if f"`{key.rpartition('.')[2]}`" not in page] == []
