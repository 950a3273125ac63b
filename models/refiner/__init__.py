"""Training of the Mini U-Net."""
