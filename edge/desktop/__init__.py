"""`pupild desktop`: the whole computer by eye. Only `overlay` and `computer` use Qt."""
