"""microRTS, on its own engine, which runs only in sandboxes."""
