//! A stage of any kind, as the world holds it.

use std::any::Any;
use std::fmt::Debug;

use super::{FramedPoints, Native, Scripted, StageContext, StageInfo};
use crate::engine::error::Result;
use crate::engine::scene::Scene;
use crate::engine::value::{Kind, NodeId, Target, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    body: Body,
    /// Whether it has run, so that its memory means something.
    has_run: bool,
    /// Whether an error has turned it off, in a game.
    pub has_failed: bool,
    /// The camera whose rig it was last put in, or else the first that a Lua stage ran it for.
    pub owner: Option<NodeId>,
}

#[derive(Debug, Clone, PartialEq)]
enum Body {
    Native(Box<dyn AnyNative>),
    Scripted(Scripted),
}

impl Stage {
    /// A native stage with these options.
    pub fn native<S: Native>(options: S) -> Stage {
        let body = Body::Native(Box::new(WithMemory { options, memory: S::Memory::default() }));
        Stage { body, has_run: false, has_failed: false, owner: None }
    }

    pub(super) fn with_defaults<S: Native + Default>() -> Stage {
        Stage::native(S::default())
    }

    pub fn scripted(scripted: Scripted) -> Stage {
        Stage { body: Body::Scripted(scripted), has_run: false, has_failed: false, owner: None }
    }

    pub fn as_scripted(&self) -> Option<&Scripted> {
        if let Body::Scripted(scripted) = &self.body { Some(scripted) } else { None }
    }

    fn as_native(&self) -> Option<&dyn AnyNative> {
        if let Body::Native(native) = &self.body { Some(&**native) } else { None }
    }

    /// The name of its constructor, or `function`.
    pub fn kind(&self) -> &str {
        match &self.body {
            Body::Native(native) => native.name(),
            Body::Scripted(scripted) => scripted.name.as_deref().unwrap_or("function"),
        }
    }

    /// The name and kind of each option. [`Stage::get`] and [`Stage::set`] take their places in this list.
    pub fn options(&self) -> impl Iterator<Item = (&str, Kind)> {
        (0..).map_while(|index| match &self.body {
            Body::Native(native) => native.option(index).map(|option| (option.name, option.kind)),
            Body::Scripted(scripted) => scripted.option(index),
        })
    }

    /// The place in [`Stage::options`], and the kind, of the option that has this name.
    pub fn find_option(&self, name: &str) -> Option<(usize, Kind)> {
        match &self.body {
            Body::Native(native) => native.find_option(name),
            Body::Scripted(_) => {
                self.options().enumerate().find_map(|(index, (known, kind))| (known == name).then_some((index, kind)))
            }
        }
    }

    /// The options that its constructor must be given.
    pub fn required_options(&self) -> impl Iterator<Item = &'static str> {
        let all = (0..).map_while(|index| self.as_native()?.option(index));
        all.filter(|option| option.is_required).map(|option| option.name)
    }

    pub fn get(&self, index: usize, scene: &Scene) -> Value {
        match &self.body {
            Body::Native(native) => native.get(index, scene),
            Body::Scripted(scripted) => scripted.get(index),
        }
    }

    pub fn set(&mut self, index: usize, scene: &Scene, value: &Value) -> Result<()> {
        match &mut self.body {
            Body::Native(native) => native.set(index, scene, value),
            Body::Scripted(scripted) => scripted.set(index, value),
        }
    }

    /// See [`Native::check`].
    pub fn check(&self) -> Result<()> {
        self.as_native().map_or(Ok(()), AnyNative::check)
    }

    pub fn info(&self) -> StageInfo<'_> {
        match &self.body {
            Body::Native(native) => native.info(),
            Body::Scripted(scripted) => scripted.info(),
        }
    }

    /// Where its actors were when it last ran, if it frames any.
    pub fn framed(&self) -> Option<FramedPoints> {
        if self.has_run { self.as_native()?.framed() } else { None }
    }

    /// Whether it remembers its camera's motion, and so cannot serve two.
    pub fn has_memory(&self) -> bool {
        match &self.body {
            Body::Native(native) => native.has_memory(),
            Body::Scripted(scripted) => scripted.name.is_some(),
        }
    }

    /// See [`Native::can_sleep`].
    pub fn can_sleep(&self) -> bool {
        self.as_native().is_some_and(AnyNative::can_sleep) && !self.has_failed
    }

    /// A number that changes whenever anything that the stage follows is teleported.
    pub fn teleports(&self, scene: &Scene) -> u32 {
        let StageInfo { target, actors, .. } = self.info();
        let mut count = scene.teleports(target);
        for actor in actors {
            count = count.wrapping_add(scene.teleports(Some(Target::Node(*actor))));
        }
        count
    }

    /// Makes a native stage as it was before it first ran.
    pub fn forget_memory(&mut self) {
        self.has_run = false;
        if let Body::Native(native) = &mut self.body {
            native.forget_memory();
        }
    }

    /// Notes that it is about to run, and returns whether that is its first time.
    pub fn begin_run(&mut self) -> bool {
        !std::mem::replace(&mut self.has_run, true)
    }

    /// Runs a native stage. `script/` runs the others.
    pub fn run(&mut self, context: &mut StageContext) -> Result<()> {
        context.snap |= self.begin_run();
        if let Body::Native(native) = &mut self.body { native.run(context) } else { Ok(()) }
    }

    /// Takes what its running counterpart remembers. The options are properties, and the owner follows from `rig`.
    pub fn merge(&mut self, running: &Stage) {
        let Stage { body, has_run, has_failed: _, owner: _ } = running;
        self.has_run = *has_run;
        // A save gives a stage that has failed another try.
        self.has_failed = false;
        if let (Body::Native(own), Body::Native(running)) = (&mut self.body, body) {
            own.take_memory(&**running);
        }
    }
}

/// A [`Setting`](super::Setting) without its stage's type.
struct NativeOption {
    name: &'static str,
    kind: Kind,
    is_required: bool,
}

#[derive(Debug, Clone)]
struct WithMemory<S: Native> {
    options: S,
    memory: S::Memory,
}

/// [`Native`] in a form that hides the type, so that one list can hold stages of all kinds.
trait AnyNative: Any + Debug {
    fn boxed(&self) -> Box<dyn AnyNative>;
    fn name(&self) -> &'static str;
    fn option(&self, index: usize) -> Option<NativeOption>;
    fn find_option(&self, name: &str) -> Option<(usize, Kind)>;
    fn get(&self, index: usize, scene: &Scene) -> Value;
    fn set(&mut self, index: usize, scene: &Scene, value: &Value) -> Result<()>;
    fn check(&self) -> Result<()>;
    fn info(&self) -> StageInfo<'_>;
    fn framed(&self) -> Option<FramedPoints>;
    fn run(&mut self, context: &mut StageContext) -> Result<()>;
    fn has_memory(&self) -> bool;
    fn can_sleep(&self) -> bool;
    fn forget_memory(&mut self);
    fn take_memory(&mut self, from: &dyn Any);
    fn equals(&self, other: &dyn Any) -> bool;
}

impl Clone for Box<dyn AnyNative> {
    fn clone(&self) -> Self {
        self.boxed()
    }
}

impl PartialEq for dyn AnyNative {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

impl<S: Native> AnyNative for WithMemory<S> {
    fn boxed(&self) -> Box<dyn AnyNative> {
        Box::new(self.clone())
    }

    fn name(&self) -> &'static str {
        self.options.name()
    }

    fn option(&self, index: usize) -> Option<NativeOption> {
        let setting = self.options.settings().get(index)?;
        Some(NativeOption { name: setting.name, kind: setting.kind, is_required: setting.is_required })
    }

    fn find_option(&self, name: &str) -> Option<(usize, Kind)> {
        let settings = self.options.settings();
        let index = settings.iter().position(|setting| setting.name == name)?;
        Some((index, settings[index].kind))
    }

    fn get(&self, index: usize, scene: &Scene) -> Value {
        (self.options.settings()[index].get)(&self.options, scene)
    }

    fn set(&mut self, index: usize, scene: &Scene, value: &Value) -> Result<()> {
        self.options.settings()[index].apply(&mut self.options, scene, value)
    }

    fn check(&self) -> Result<()> {
        self.options.check()
    }

    fn info(&self) -> StageInfo<'_> {
        self.options.info()
    }

    fn framed(&self) -> Option<FramedPoints> {
        self.options.framed(&self.memory)
    }

    fn run(&mut self, context: &mut StageContext) -> Result<()> {
        self.options.run(context, &mut self.memory)
    }

    fn has_memory(&self) -> bool {
        self.options.has_memory()
    }

    fn can_sleep(&self) -> bool {
        self.options.can_sleep()
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| self.options == other.options && self.memory == other.memory)
    }

    fn forget_memory(&mut self) {
        self.memory = S::Memory::default();
    }

    fn take_memory(&mut self, from: &dyn Any) {
        if let Some(from) = from.downcast_ref::<Self>() {
            self.memory.clone_from(&from.memory);
        }
    }
}
