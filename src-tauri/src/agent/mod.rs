//! What the agent talks to: the MCP server, and the set-up of its clients.

pub mod connect;
pub mod mcp;
pub mod search;

pub use connect::diagnose;
