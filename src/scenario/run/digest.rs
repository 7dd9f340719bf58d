//! A fingerprint of a sequence of rows that is the same on every platform.

use std::fmt;

use joinlab_core::{Event, Row, Value, mix};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest(u64);

impl Digest {
    pub fn add_row(&mut self, row: &Row) {
        self.add(0x10 + row.kind as u64, row.len() as u64);
        for value in row.iter() {
            self.add_value(value);
        }
    }

    pub fn add_event(&mut self, event: &Event) {
        self.add(event.table as u64, event.at.0 as u64);
        for id in event.row.origins() {
            self.add(id.entity.into(), id.ordinal.into());
        }
        self.add(0, event.partition.into());
        self.add_row(&event.row);
    }

    fn add_value(&mut self, value: &Value) {
        match value {
            Value::Null => self.add(1, 0),
            Value::Bool(bool) => self.add(2, (*bool).into()),
            Value::Int(int) => self.add(3, *int as u64),
            Value::Float(_) | Value::Double(_) => {
                // The bits of a NaN differ between processors.
                self.add(4, value.as_f64().filter(|number| !number.is_nan()).map_or(u64::MAX, f64::to_bits));
            }
            Value::Decimal(unscaled, scale) => self.add(0x100 + u64::from(*scale), *unscaled as u64),
            Value::WideDecimal(decimal) => self.add_bytes(decimal.to_string().as_bytes()),
            Value::ShortText(text) => self.add_bytes(text.as_bytes()),
            Value::LongText(text) => self.add_bytes(text.as_bytes()),
            Value::Date(days) => self.add(5, *days as u64),
            Value::Timestamp(millis, nanos) => self.add(0x200 + u64::from(*nanos), *millis as u64),
            Value::Row(fields) => {
                self.add(6, fields.len() as u64);
                for field in fields.iter() {
                    self.add_value(field);
                }
            }
        }
    }

    fn add_bytes(&mut self, bytes: &[u8]) {
        self.add(7, bytes.len() as u64);
        for chunk in bytes.chunks(8) {
            self.add(8, chunk.iter().fold(0, |word, byte| (word << 8) | u64::from(*byte)));
        }
    }

    fn add(&mut self, tag: u64, bits: u64) {
        self.0 = mix(self.0.wrapping_add(tag).rotate_left(29) ^ bits);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
