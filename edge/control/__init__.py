"""The device as one value: samples and requests in, messages and jobs out, with no clock, thread or file."""
