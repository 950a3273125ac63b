"""The whole service with no camera and no broker to set up."""
