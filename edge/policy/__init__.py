"""What a person means: who the user is, what their lids and gaze select, and why not. It sees no pixel."""
