"""The MQTT side: the link to the broker, and what is sent over it."""
