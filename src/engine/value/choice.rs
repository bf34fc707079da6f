//! The `choice!` macro, for options whose value is one of a few words.

/// Declares an enum whose variants scripts choose by name. The first is the default.
///
/// `choice! { Side { Left = "left", Right = "right" } }` also gives `Side` its `NAMES`, `name` and `named`, and
/// implements [`Plain`](super::Plain) for it.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $first:ident = $first_word:literal $(, $variant:ident = $word:literal)* $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            #[default]
            $first,
            $($variant),*
        }

        impl $name {
            pub const NAMES: &[&str] = &[$first_word $(, $word)*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn named(name: &str) -> $crate::engine::error::Result<Self> {
                match name {
                    $first_word => Ok(Self::$first),
                    $($word => Ok(Self::$variant),)*
                    other => Err($crate::engine::error::Error::unknown("choice", other, Self::NAMES)),
                }
            }
        }

        impl $crate::engine::value::Plain for $name {
            fn value(&self) -> $crate::engine::value::Value {
                $crate::engine::value::Value::Text(self.name().into())
            }
            fn parse(value: &$crate::engine::value::Value) -> $crate::engine::error::Result<Self> {
                match value {
                    $crate::engine::value::Value::Text(name) => Self::named(name),
                    other => Err(other.mismatch(format!("one of {:?}", Self::NAMES))),
                }
            }
        }
    };
}

pub(crate) use choice;
