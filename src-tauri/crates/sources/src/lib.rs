//! Reads and writes the formats that notes are kept in.

pub mod conversations;
mod differences;
pub mod discovery;
pub mod format;
pub mod helix;
pub mod markdown;
pub mod part;
mod reading;
mod unmask;
pub mod write;

pub use differences::differences;
pub use reading::Reading;
