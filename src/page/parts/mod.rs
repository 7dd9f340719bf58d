//! Small pieces that several panels use.

mod field;
mod fix;
mod icon;
mod range;
mod select;
mod size;
mod status;
mod switch;
mod tabs;

pub use field::Field;
pub use fix::{FixButton, FixContext};
pub use icon::{Icon, glyph, icon, icon_button};
pub use range::range;
pub use select::{command_list, select};
pub use size::use_size;
pub use status::{caution, empty_workspace};
pub use switch::use_switch;
pub use tabs::tabs;
