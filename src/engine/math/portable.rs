//! Sines, exponentials and their kin, with the same bits on every system.
//!
//! Those of the standard library come from the system's, and differ in their last digit. A camera that grazes a wall
//! can make metres of that, so a playtest would not replay. `.clippy.toml` refuses them.

macro_rules! functions {
    ($($name:ident $(($other:ident))? = $function:ident,)*) => {
        pub trait Portable: Copy {
            $(fn $name(self $(, $other: Self)?) -> Self;)*
            fn sine_cosine(self) -> (Self, Self);
        }

        functions!(f64: $($name $(($other))? = $function,)*);
        functions!(f32: $($name $(($other))? = $function,)*);
    };
    ($number:ty: $($name:ident $(($other:ident))? = $function:ident,)*) => {
        impl Portable for $number {
            $(fn $name(self $(, $other: Self)?) -> Self {
                libm::Libm::<$number>::$function(self $(, $other)?)
            })*

            fn sine_cosine(self) -> (Self, Self) {
                libm::Libm::<$number>::sincos(self)
            }
        }
    };
}

functions! {
    sine = sin,
    cosine = cos,
    tangent = tan,
    arcsine = asin,
    arccosine = acos,
    arctangent = atan,
    arctangent_over(run) = atan2,
    hypotenuse(other) = hypot,
    exponential = exp,
    exponential_less_one = expm1,
    power_of_two = exp2,
    power(exponent) = pow,
    logarithm = log,
    binary_logarithm = log2,
    decimal_logarithm = log10,
}
