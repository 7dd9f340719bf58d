//! Flink's SQL types.

use std::fmt;
use std::rc::Rc;

/// A SQL type. Nullability belongs to the column, not the type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DataType {
    /// The type of a bare `NULL`.
    Null,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    /// Precision and scale.
    Decimal(u8, u8),
    Float,
    Double,
    Char(u32),
    VarChar(u32),
    Date,
    Timestamp(u8),
    TimestampLtz(u8),
    /// A day-to-second interval, held as milliseconds.
    Interval,
    /// A year-to-month interval, held as months.
    MonthInterval,
    Row(Rc<[Field]>),
    /// A type that can be declared and passed through but not computed with, such as `MAP<STRING, INT>`.
    Opaque(Rc<str>),
}

/// One field of a `ROW`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub ty: DataType,
}

impl DataType {
    pub const STRING: Self = Self::VarChar(i32::MAX as u32);

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::TinyInt | Self::SmallInt | Self::Int | Self::BigInt)
    }

    pub fn is_numeric(&self) -> bool {
        self.is_integer() || matches!(self, Self::Decimal(..) | Self::Float | Self::Double)
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Char(_) | Self::VarChar(_))
    }

    pub fn is_timestamp(&self) -> bool {
        matches!(self, Self::Timestamp(_) | Self::TimestampLtz(_))
    }
}

/// Flink's own spelling, which is also valid in DDL.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Boolean => f.write_str("BOOLEAN"),
            Self::TinyInt => f.write_str("TINYINT"),
            Self::SmallInt => f.write_str("SMALLINT"),
            Self::Int => f.write_str("INT"),
            Self::BigInt => f.write_str("BIGINT"),
            Self::Decimal(precision, scale) => write!(f, "DECIMAL({precision}, {scale})"),
            Self::Float => f.write_str("FLOAT"),
            Self::Double => f.write_str("DOUBLE"),
            Self::Char(length) => write!(f, "CHAR({length})"),
            Self::VarChar(_) if *self == Self::STRING => f.write_str("STRING"),
            Self::VarChar(length) => write!(f, "VARCHAR({length})"),
            Self::Date => f.write_str("DATE"),
            Self::Timestamp(precision) => write!(f, "TIMESTAMP({precision})"),
            Self::TimestampLtz(precision) => write!(f, "TIMESTAMP_LTZ({precision})"),
            Self::Interval => f.write_str("INTERVAL SECOND(3)"),
            Self::MonthInterval => f.write_str("INTERVAL MONTH"),
            Self::Row(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|f| format!("`{}` {}", f.name.replace('`', "``"), f.ty)).collect();
                write!(f, "ROW<{}>", fields.join(", "))
            }
            Self::Opaque(name) => f.write_str(name),
        }
    }
}
