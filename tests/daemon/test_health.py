import pytest

from edge.daemon import health


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(health, "SYS", tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")

    return write


def test_a_dip_in_the_voltage_between_two_reports_is_remembered(write):
    write("class/hwmon/hwmon0/name", "cpu_thermal")
    write("class/hwmon/hwmon1/name", "rpi_volt")
    watcher, seen = health.Health(), []
    for second, alarm in enumerate([0, 1, 0, 0]):
        write("class/hwmon/hwmon1/in0_lcrit_alarm", alarm)
        watcher.poll(second)
        seen.append(watcher.throttling())
    assert seen == [[], ["under_voltage", "under_voltage_earlier"], *[["under_voltage_earlier"]] * 2]


def test_an_older_kernel_gives_every_condition(write):
    write("devices/platform/soc/soc:firmware/get_throttled", "50004")
    write("class/thermal/thermal_zone0/temp", "61234")
    assert health.Health().throttling() == ["throttled", "under_voltage_earlier", "throttled_earlier"]
    assert health.temperature_c() == 61.2


def test_a_system_with_no_proc_or_sys_says_nothing(write, tmp_path, monkeypatch):
    assert health.memory_mb() > 10
    monkeypatch.setattr(health, "STATM", tmp_path / "absent")
    (watcher := health.Health()).poll(0)
    assert (watcher.throttling(), health.temperature_c(), health.memory_mb()) == (None, None, None)
