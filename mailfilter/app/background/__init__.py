"""Start and stop the daemon, also through a service manager."""
