"""Read images and masks, and describe their patches."""
