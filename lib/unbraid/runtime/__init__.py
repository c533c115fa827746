"""What every stage needs: devices, seeds, the training loop, the store and errors."""
