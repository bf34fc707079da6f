//! A stage of any kind, as the world holds it.

use std::any::Any;
use std::fmt::Debug;

use super::{About, Framed, Native, Scripted, StageContext};
use crate::engine::error::Result;
use crate::engine::scene::Scene;
use crate::engine::value::{Kind, NodeId, Target, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct Stage {
    body: Body,
    /// Whether it has run, so that its memory means something.
    warm: bool,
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
    pub fn native<S: Native>(options: S) -> Stage {
        let body = Body::Native(Box::new(WithMemory { options, memory: S::Memory::default() }));
        Stage { body, warm: false, has_failed: false, owner: None }
    }

    pub(super) fn blank<S: Native + Default>() -> Stage {
        Stage::native(S::default())
    }

    pub fn scripted(scripted: Scripted) -> Stage {
        Stage { body: Body::Scripted(scripted), warm: false, has_failed: false, owner: None }
    }

    pub fn as_scripted(&self) -> Option<&Scripted> {
        if let Body::Scripted(scripted) = &self.body { Some(scripted) } else { None }
    }

    fn as_native(&self) -> Option<&dyn AnyNative> {
        if let Body::Native(native) = &self.body { Some(&**native) } else { None }
    }

    pub fn kind(&self) -> &str {
        match &self.body {
            Body::Native(native) => native.name(),
            Body::Scripted(scripted) => scripted.name.as_deref().unwrap_or("function"),
        }
    }

    /// The name and kind of each option. [`Stage::get`] and [`Stage::set`] take their places in this list.
    pub fn options(&self) -> impl Iterator<Item = (&str, Kind)> {
        (0..).map_while(|index| match &self.body {
            Body::Native(native) => native.option(index).map(|(name, kind, _)| (name, kind)),
            Body::Scripted(scripted) => scripted.option(index),
        })
    }

    /// The options that its constructor must be given.
    pub fn needs(&self) -> impl Iterator<Item = &'static str> {
        let all = (0..).map_while(|index| self.as_native()?.option(index));
        all.filter_map(|(name, _, is_needed)| is_needed.then_some(name))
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

    pub fn check(&self) -> Result<()> {
        self.as_native().map_or(Ok(()), AnyNative::check)
    }

    pub fn about(&self) -> About<'_> {
        match &self.body {
            Body::Native(native) => native.about(),
            Body::Scripted(scripted) => scripted.about(),
        }
    }

    pub fn framed(&self) -> Option<Framed> {
        self.as_native().filter(|_| self.warm)?.framed()
    }

    /// Whether it remembers its camera's motion, and so cannot serve two.
    pub fn has_memory(&self) -> bool {
        match &self.body {
            Body::Native(native) => native.has_memory(),
            Body::Scripted(scripted) => scripted.name.is_some(),
        }
    }

    /// A number that changes whenever anything that the stage follows is teleported.
    pub fn teleports(&self, scene: &Scene) -> u32 {
        let About { target, actors, .. } = self.about();
        actors
            .iter()
            .fold(scene.teleports(target), |sum, id| sum.wrapping_add(scene.teleports(Some(Target::Node(*id)))))
    }

    /// Notes that it is about to run, and returns whether that is its first time.
    pub fn wake(&mut self) -> bool {
        !std::mem::replace(&mut self.warm, true)
    }

    /// Runs a native stage. `script/` runs the others.
    pub fn run(&mut self, rig: &mut StageContext) -> Result<()> {
        rig.snap |= self.wake();
        if let Body::Native(native) = &mut self.body { native.run(rig) } else { Ok(()) }
    }

    /// Takes what its running twin remembers. The options are properties, and the owner follows from `rig`.
    pub fn merge(&mut self, running: &Stage) {
        let Stage { body, warm, has_failed: _, owner: _ } = running;
        // A save gives a stage that has failed another try.
        self.warm = *warm;
        self.has_failed = false;
        if let (Body::Native(own), Body::Native(running)) = (&mut self.body, body) {
            own.take_memory(&**running);
        }
    }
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
    fn option(&self, index: usize) -> Option<(&'static str, Kind, bool)>;
    fn get(&self, index: usize, scene: &Scene) -> Value;
    fn set(&mut self, index: usize, scene: &Scene, value: &Value) -> Result<()>;
    fn check(&self) -> Result<()>;
    fn about(&self) -> About<'_>;
    fn framed(&self) -> Option<Framed>;
    fn run(&mut self, rig: &mut StageContext) -> Result<()>;
    fn has_memory(&self) -> bool;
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

    fn option(&self, index: usize) -> Option<(&'static str, Kind, bool)> {
        self.options.settings().get(index).map(|setting| (setting.name, setting.kind, setting.is_needed))
    }

    fn get(&self, index: usize, scene: &Scene) -> Value {
        (self.options.settings()[index].get)(&self.options, scene)
    }

    fn set(&mut self, index: usize, scene: &Scene, value: &Value) -> Result<()> {
        let setting = &self.options.settings()[index];
        (setting.set)(&mut self.options, scene, &setting.kind.coerce(value)?)
    }

    fn check(&self) -> Result<()> {
        self.options.check()
    }

    fn about(&self) -> About<'_> {
        self.options.about()
    }

    fn framed(&self) -> Option<Framed> {
        self.options.framed(&self.memory)
    }

    fn run(&mut self, rig: &mut StageContext) -> Result<()> {
        self.options.run(rig, &mut self.memory)
    }

    fn has_memory(&self) -> bool {
        self.options.has_memory()
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|it| (&self.options, self.memory) == (&it.options, it.memory))
    }

    fn take_memory(&mut self, from: &dyn Any) {
        if let Some(from) = from.downcast_ref::<Self>() {
            self.memory = from.memory;
        }
    }
}
