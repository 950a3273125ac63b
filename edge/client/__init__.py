"""A program's side of the protocol, and the bridges that are built on it. It loads no model."""

from edge.client.client import Client, list_devices
from edge.client.inbox import Delivery, Inbox
from edge.client.layer import Layer
from edge.client.session import NoAnswer
from edge.protocol.responses import RequestError

__all__ = ["Client", "Delivery", "Inbox", "Layer", "NoAnswer", "RequestError", "list_devices"]
