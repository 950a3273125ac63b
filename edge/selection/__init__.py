"""Points and lids to events. Nothing here touches a clock, thread, socket or file."""
