//! Sines, exponentials and the like, with the same bits on every system.
//!
//! The standard library takes these from the system, and systems differ in the last digit. A camera that grazes a wall
//! can make metres of that, so a playtest would not replay. `.clippy.toml` refuses the standard ones.

use libm::Libm;

/// Defines each function for `f32` and `f64`, under the standard library's name, as a call of libm's.
macro_rules! functions {
    ($($name:ident($($argument:ident),+) = $in_libm:ident;)*) => {
        pub trait Float: Copy {
            $(fn $in_libm($($argument: Self),+) -> Self;)*
            fn sincos(x: Self) -> (Self, Self);
        }

        $(pub fn $name<T: Float>($($argument: T),+) -> T {
            T::$in_libm($($argument),+)
        })*

        functions!(impl f64: $($in_libm($($argument),+))*);
        functions!(impl f32: $($in_libm($($argument),+))*);
    };
    (impl $number:ty: $($in_libm:ident($($argument:ident),+))*) => {
        impl Float for $number {
            $(fn $in_libm($($argument: Self),+) -> Self {
                Libm::<$number>::$in_libm($($argument),+)
            })*

            fn sincos(x: Self) -> (Self, Self) {
                Libm::<$number>::sincos(x)
            }
        }
    };
}

functions! {
    sin(x) = sin;
    cos(x) = cos;
    tan(x) = tan;
    asin(x) = asin;
    acos(x) = acos;
    atan(x) = atan;
    atan2(y, x) = atan2;
    hypot(x, y) = hypot;
    exp(x) = exp;
    exp_m1(x) = expm1;
    exp2(x) = exp2;
    powf(base, exponent) = pow;
    ln(x) = log;
    log2(x) = log2;
    log10(x) = log10;
}

pub fn sin_cos<T: Float>(x: T) -> (T, T) {
    T::sincos(x)
}
