//! Which properties an object has, and where each is declared.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::table::{Property, Role, Table};
use super::{action, camera, environment, follower, node, path, scenery, view};
use crate::engine::actions::ActionKind;
use crate::engine::error::{Error, Result};
use crate::engine::rig::Stage;
use crate::engine::scene::Body;
use crate::engine::value::{Kind, NodeId, Object, StageId, Text};
use crate::engine::world::World;

pub struct PropertyInfo<Name = Text> {
    pub name: Name,
    pub kind: Kind,
    pub role: Role,
}

/// Where a property is declared.
#[derive(Clone, Copy)]
pub(super) enum Declaration {
    Row(&'static Property),
    /// Among a stage's own options.
    StageOption {
        stage: StageId,
        index: usize,
        kind: Kind,
    },
    /// Among a model's morphs.
    Morph {
        model: NodeId,
        index: usize,
    },
}

impl Declaration {
    pub fn kind(self) -> Kind {
        match self {
            Declaration::Row(row) => row.kind,
            Declaration::StageOption { kind, .. } => kind,
            Declaration::Morph { .. } => Kind::NUMBER,
        }
    }

    pub fn role(self) -> Role {
        match self {
            Declaration::Row(row) => row.role,
            Declaration::StageOption { .. } => Role::Stored,
            // The weights are stored on the model's meshes.
            Declaration::Morph { .. } => Role::Derived,
        }
    }
}

/// The rows that one kind of object has.
struct Rows {
    in_order: Vec<&'static Property>,
    by_name: FxHashMap<&'static str, &'static Property>,
}

impl Rows {
    fn new(tables: &[Table]) -> Rows {
        let in_order: Vec<_> = tables.iter().copied().flatten().collect();
        // In reverse, because the first row of a name hides any other.
        let by_name = in_order.iter().rev().map(|row| (row.name, *row)).collect();
        Rows { in_order, by_name }
    }
}

/// The [`Rows`] of some tables, which are gathered on first use.
macro_rules! rows {
    ($($table:expr),*) => {{
        static ROWS: LazyLock<Rows> = LazyLock::new(|| Rows::new(&[$($table),*]));
        &*ROWS
    }};
}

impl World {
    /// The rows that an object shares with its family, and then those of its own kind.
    fn rows(&self, object: Object) -> &'static Rows {
        match object {
            Object::Node(id) => match self.scene.get(id).map(|node| &node.body) {
                None => rows!(),
                Some(Body::Empty) => rows!(node::NODE),
                Some(Body::Shape(_)) => rows!(node::NODE, scenery::SHAPE),
                Some(Body::Model(_)) => rows!(node::NODE, scenery::MODEL),
                Some(Body::Light(_)) => rows!(node::NODE, scenery::LIGHT),
                Some(Body::Path(_)) => rows!(node::NODE, path::PATH),
                Some(Body::Camera(_)) => rows!(node::NODE, camera::CAMERA),
            },
            Object::Action(id) => match self.actions.action_or_retired(id).map(|action| &action.kind) {
                Some(ActionKind::Follow(_)) => rows!(action::ACTION, follower::FOLLOWER),
                Some(ActionKind::Clip(_)) => rows!(action::ACTION, action::CLIP),
                Some(ActionKind::Sound(_)) => rows!(action::ACTION, action::SOUND),
                Some(ActionKind::Line(_)) => rows!(action::ACTION, action::LINE),
                _ => rows!(action::ACTION),
            },
            Object::View(_) => rows!(view::VIEW),
            Object::Texture(_) => rows!(view::TEXTURE),
            Object::Environment => rows!(environment::ENVIRONMENT),
            Object::Time => rows!(environment::TIME),
            Object::Stage(_) | Object::Morphs(_) => rows!(),
        }
    }

    /// The stage whose options are among the object's properties: the object itself, or a camera's shot.
    fn stage_of(&self, object: Object) -> Option<(StageId, &Stage)> {
        let id = match object {
            Object::Stage(id) => id,
            Object::Node(id) => self.scene.camera(id)?.shot?,
            _ => return None,
        };
        Some((id, self.cameras.stage(id)?))
    }

    /// The names of a model's morphs, if the object is `model.morphs`.
    pub fn morph_names(&self, object: Object) -> &[Text] {
        let Object::Morphs(id) = object else { return &[] };
        match self.scene.get(id).and_then(|node| node.model()) {
            Some(body) => &body.asset.anatomy().morphs,
            None => &[],
        }
    }

    /// A stage's option hides a row of the same name.
    #[inline(always)]
    pub(super) fn find_property(&self, object: Object, name: &str) -> Option<Declaration> {
        if let Object::Morphs(model) = object {
            let index = self.morph_names(object).iter().position(|known| **known == *name)?;
            return Some(Declaration::Morph { model, index });
        }
        if let Some((id, stage)) = self.stage_of(object)
            && let Some((index, kind)) = stage.find_option(name)
        {
            return Some(Declaration::StageOption { stage: id, index, kind });
        }
        self.rows(object).by_name.get(name).copied().map(Declaration::Row)
    }

    #[inline]
    pub(super) fn require_property(&self, object: Object, name: &str) -> Result<Declaration> {
        self.find_property(object, name).ok_or_else(|| self.unknown_name(object, "property", name))
    }

    /// Every property, hidden ones too, in the order that options are applied.
    pub(super) fn each_property(&self, object: Object) -> impl Iterator<Item = PropertyInfo<&str>> {
        let options = self.stage_of(object).into_iter().flat_map(|(_, stage)| stage.options());
        let options = options.map(|(name, kind)| PropertyInfo { name, kind, role: Role::Stored });
        let rows = self.rows(object).in_order.iter();
        let rows = rows.map(|row| PropertyInfo { name: row.name, kind: row.kind, role: row.role });
        let morphs = self.morph_names(object).iter();
        let morphs = morphs.map(|name| PropertyInfo { name: &**name, kind: Kind::NUMBER, role: Role::Derived });
        options.chain(rows).chain(morphs)
    }

    /// The same as a list that does not borrow the world.
    pub fn properties(&self, object: Object) -> Vec<PropertyInfo> {
        let owned =
            |info: PropertyInfo<&str>| PropertyInfo { name: info.name.into(), kind: info.kind, role: info.role };
        self.each_property(object).map(owned).collect()
    }

    /// The name of the stored value that a property writes.
    pub fn stored_name(&self, object: Object, name: &Text) -> Text {
        match self.find_property(object, name) {
            Some(Declaration::Row(row)) => row.stored_name.into(),
            _ => name.clone(),
        }
    }

    /// Whether scripts can read it.
    pub fn has_property(&self, object: Object, name: &str) -> bool {
        self.find_property(object, name).is_some_and(|found| found.role() != Role::Hidden)
    }

    /// The error for a name that is no property, nor one of `others`. `what` is the word for it, such as "option".
    pub fn unknown_property<'a>(
        &self,
        object: Object,
        what: &str,
        name: &str,
        others: impl Iterator<Item = &'a str>,
    ) -> Error {
        let visible = self.properties(object).into_iter().filter(|info| info.role != Role::Hidden);
        Error::unknown(what, name, visible.map(|info| info.name).chain(others.map(Text::from)))
    }

    /// The same with no other names.
    pub(super) fn unknown_name(&self, object: Object, what: &str, name: &str) -> Error {
        self.unknown_property(object, what, name, std::iter::empty())
    }
}
