"""What training draws onto faces: glasses, shut lids, masks, light and camera faults."""
