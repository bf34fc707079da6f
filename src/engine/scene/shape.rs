//! The built-in shapes.

use std::rc::Rc;

use glam::DVec3;

use crate::engine::assets::{Alpha, Image, Map, Material, Wrap};
use crate::engine::error::{Result, invalid};
use crate::engine::math::Bounds;
use crate::engine::value::{Color, Plain, Text, TextureId, Value, choice};

const DEFAULT_COLOR: u32 = 0xcccccc;

choice!(ShapeKind {
    Box = "box",
    Sphere = "sphere",
    Plane = "plane",
    Capsule = "capsule",
    Cylinder = "cylinder",
    Cone = "cone",
    Sprite = "sprite",
});

impl ShapeKind {
    /// The extent of a shape of size 1: a plane and a sprite have no thickness.
    pub fn unit(self) -> DVec3 {
        match self {
            ShapeKind::Plane => DVec3::new(1.0, 0.0, 1.0),
            ShapeKind::Sprite => DVec3::new(1.0, 1.0, 0.0),
            _ => DVec3::ONE,
        }
    }

    pub fn is_flat(self) -> bool {
        self.unit() != DVec3::ONE
    }
}

/// An image file, or a texture that a view draws into.
#[derive(Debug, Clone, PartialEq)]
pub enum Picture {
    File(Text, Rc<Image>),
    Drawn(TextureId),
}

impl Picture {
    pub fn value(&self) -> Value {
        match self {
            Picture::File(name, _) => name.value(),
            Picture::Drawn(texture) => texture.value(),
        }
    }

    /// The texture, if a view draws it.
    pub fn drawn(&self) -> Option<TextureId> {
        if let Picture::Drawn(texture) = self { Some(*texture) } else { None }
    }
}

/// How a shape uses the stencil buffer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stencil {
    /// Marks the pixels that it draws.
    Write(u8),
    /// Draws only where the mark is this.
    Equal(u8),
}

impl Plain for Stencil {
    fn value(&self) -> Value {
        match self {
            Stencil::Write(mark) => Value::record([("write", mark.value())]),
            Stencil::Equal(mark) => Value::record([("equal", mark.value())]),
        }
    }

    fn parse(value: &Value) -> Result<Stencil> {
        value.check_option_names(&["write", "equal"])?;
        match (value.option("write")?, value.option("equal")?) {
            (Some(mark), None) => Ok(Stencil::Write(mark)),
            (None, Some(mark)) => Ok(Stencil::Equal(mark)),
            _ => Err(invalid!("expected either {{ write = n }} or {{ equal = n }}")),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Shape {
    pub kind: ShapeKind,
    pub size: DVec3,
    /// None for light grey, or for white under a texture.
    pub color: Option<Color>,
    pub opacity: f64,
    pub texture: Option<Picture>,
    pub unlit: bool,
    /// Whether casts hit it.
    pub solid: bool,
    pub stencil: Option<Stencil>,
}

impl Shape {
    pub fn new(kind: ShapeKind) -> Shape {
        Shape {
            kind,
            size: DVec3::ONE,
            color: None,
            opacity: 1.0,
            texture: None,
            unlit: false,
            solid: true,
            stencil: None,
        }
    }

    /// The scale of its unit mesh. A flat shape keeps a thickness of 1, so that its normal survives.
    pub fn mesh_scale(&self) -> DVec3 {
        DVec3::select(self.kind.unit().cmpeq(DVec3::ZERO), DVec3::ONE, self.size)
    }

    /// The share of its mesh's height that each cap takes. Only a capsule has caps.
    pub fn mesh_cap(&self) -> f32 {
        if self.kind == ShapeKind::Capsule { self.cap_share() as f32 } else { 0.0 }
    }

    pub fn color(&self) -> Color {
        self.color.unwrap_or(if self.texture.is_some() { Color::WHITE } else { Color::hex(DEFAULT_COLOR) })
    }

    /// Its material, apart from its colour. `blends` is whether it is drawn with alpha blending.
    pub fn material(&self, blends: bool) -> Material {
        let alpha = if blends { Alpha::Blend } else { Alpha::Opaque };
        let mut material =
            Material { alpha, unlit: self.unlit, double_sided: self.kind.is_flat(), ..Material::default() };
        if let Some(Picture::File(_, image)) = &self.texture {
            material.maps[Material::COLOR_MAP] = Some(Map { wrap: [Wrap::Clamp; 2], ..Map::plain(image.clone()) });
        }
        material
    }

    /// The box round it, in its own space.
    pub fn bounds(&self) -> Bounds {
        Bounds::centred(self.size * self.kind.unit())
    }

    /// The share of a capsule's height that each round end takes.
    pub fn cap_share(&self) -> f64 {
        let diameter = self.size.x.min(self.size.z);
        (diameter / self.size.y.max(1e-9) / 2.0).clamp(1e-6, 0.5)
    }
}
