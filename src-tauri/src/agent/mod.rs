//! What the agent talks to: the MCP server, and the set-up of its clients.

pub mod connect;

pub use connect::diagnose;
