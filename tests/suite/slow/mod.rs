//! Statistics on millions of events, and fuzzing. `./dev check` leaves out every module that is named `slow`.

mod fuzz;
mod presets;
mod scale;
mod tune;
