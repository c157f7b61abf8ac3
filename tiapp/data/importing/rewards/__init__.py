"""What followed each choice. A recorded reward is believed if it follows right choices."""
