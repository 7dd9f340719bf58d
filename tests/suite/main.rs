//! The integration tests, as one binary because each binary costs a link.

mod advice;
mod analysis;
mod catalog;
mod cluster;
mod commands;
mod common;
mod compare;
mod engine;
mod export;
mod identity;
mod import;
mod inference;
mod lessons;
mod limits;
mod parser;
mod planner;
mod recordings;
mod runs;
mod scalars;
mod scenarios;
mod scripts;
mod serve;
mod session;
mod settings;
mod slow;
mod workloads;
