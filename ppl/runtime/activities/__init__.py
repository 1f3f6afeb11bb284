"""What processors do. One module an activity; `base` holds their contract."""
