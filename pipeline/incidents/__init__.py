"""What on-call does about trouble: pause, discard, find the cause, replay."""
