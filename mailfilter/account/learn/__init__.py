"""Changes to lessons to the model in force. The only loader of an account's model."""
