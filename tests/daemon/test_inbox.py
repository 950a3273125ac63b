from edge.daemon.inbox import MAX_WAITING, Inbox


def test_changes_of_mode_pass_a_flood_and_keep_their_order():
    inbox, refused = Inbox(lambda: None), []
    for number in range(MAX_WAITING + 2):
        inbox.submit("profile/list", b'{"transaction": %d}' % number, refused.append)
    for mode in (b"active", b"paused"):
        inbox.submit("mode/set", mode, refused.append)
    turns = [[body for _, body, _ in requests] for requests in iter(inbox.take, [])]
    assert turns[:2] == [[b"active", b"paused", b'{"transaction": 0}'], [b'{"transaction": 1}']]
    assert len(turns) == MAX_WAITING
    assert [(each.code, each.transaction) for each in refused] == [("busy", 128), ("busy", 129)]
