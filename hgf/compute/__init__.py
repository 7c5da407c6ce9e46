"""Where and how work runs: the device, memory, the hub, the cache, progress."""
