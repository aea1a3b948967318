"""Training in a child process, and the asyncio task that talks to it."""
