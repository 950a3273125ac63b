from hypothesis import given
from hypothesis import strategies as st

from edge.client.freshness import Freshness
from edge.protocol.events import Heartbeat


def beaten(*arrivals_s, boot_id="a", freshness=None):
    """Heartbeats sent a second apart."""
    freshness = freshness or Freshness()
    for second, heard_s in enumerate(arrivals_s):
        freshness.hear(Heartbeat(boot_id=boot_id, uptime_ms=second * 1000), heard_s)
    return freshness


def is_timely(freshness, uptime_s, heard_s):
    return heard_s <= freshness.fresh_until_s(uptime_s * 1000, heard_s)


def test_nothing_is_trusted_before_two_heartbeats():
    assert not is_timely(beaten(), 0, 100)
    assert not is_timely(beaten(100), 0.1, 100.1)
    assert is_timely(beaten(100, 101), 1.1, 101.1)


def test_a_backlog_that_comes_first_is_not_taken_for_the_present():
    assert not is_timely(beaten(100, 100.001, 100.002), 2.1, 100.003)


def test_silence_and_a_restart_end_the_trust():
    assert not is_timely(beaten(100, 101), 4, 104)
    assert not is_timely(beaten(102, boot_id="b", freshness=beaten(100, 101)), 0.1, 102.1)


def test_clocks_that_part_slowly_never_lock_the_person_out():
    day = [100 + second * 1.0002 for second in range(86_400)]
    assert is_timely(beaten(*day), 86_399.5, day[-1] + 0.5)


@given(st.lists(st.floats(0, 5), max_size=30), st.floats(0.6, 10))
def test_once_a_quick_heartbeat_is_known_no_later_delay_hides_a_late_selection(delays_s, late_s):
    arrivals_s = [100.0]
    for second, delay_s in enumerate(delays_s, 1):
        arrivals_s.append(max(arrivals_s[-1], 100 + second + delay_s))
    sent_s = len(delays_s) + 0.5
    assert not is_timely(beaten(*arrivals_s), sent_s, max(arrivals_s[-1], 100 + sent_s + late_s))
