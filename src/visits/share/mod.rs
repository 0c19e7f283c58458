//! The take-home page.
//!
//! [`OpenPages`] knows which links are open and how far their files are. The threads that make those
//! files take each [`ShareJob`] from it. A [`ShareServer`] answers phones on the booth's network, and a
//! [`Publisher`] keeps the same pages as static files for a web host.

mod assets;
mod file;
mod html;
mod http;
mod job;
mod pages;
pub(super) mod published;
mod publisher;
mod server;

pub use self::file::{ShareFile, Urgency};
pub use self::job::ShareJob;
pub use self::pages::OpenPages;
pub use self::publisher::Publisher;
pub use self::server::ShareServer;
