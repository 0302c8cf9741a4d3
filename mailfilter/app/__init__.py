"""One function for each thing that an owner asks. Each returns a typed result, and none prints."""
