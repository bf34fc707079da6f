//! A list of things that are never moved, cheap to copy, and able to go back to how they began.

use std::rc::Rc;

/// Copies share each item until one of them changes it, so a checkpoint costs a pointer an item.
#[derive(Debug, Clone)]
pub struct Arena<T> {
    now: Vec<Option<Rc<T>>>,
    initial: Vec<Option<Rc<T>>>,
    alive: usize,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena { now: Vec::new(), initial: Vec::new(), alive: 0 }
    }
}

impl<T: Clone> Arena<T> {
    pub fn push(&mut self, item: T) -> u32 {
        self.now.push(Some(Rc::new(item)));
        self.initial.push(None);
        self.alive += 1;
        self.now.len() as u32 - 1
    }

    pub fn remove(&mut self, index: u32) -> Option<Rc<T>> {
        self.initial.get_mut(index as usize)?.take();
        self.now[index as usize].take().inspect(|_| self.alive -= 1)
    }

    pub fn alive(&self) -> usize {
        self.alive
    }

    /// The index that the next item will get.
    pub fn end(&self) -> u32 {
        self.now.len() as u32
    }

    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.now.get(index as usize)?.as_deref()
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        self.now.get_mut(index as usize)?.as_mut().map(Rc::make_mut)
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(&self.now).filter_map(|(index, item)| Some((index, item.as_deref()?)))
    }

    /// Makes the present state of the items from `first` on the one that they are reset to.
    pub fn settle(&mut self, first: u32) {
        self.initial[first as usize..].clone_from_slice(&self.now[first as usize..]);
    }

    /// Whether neither of two copies has changed the item since they parted.
    pub fn shares(&self, other: &Arena<T>, index: u32) -> bool {
        self.get(index).zip(other.get(index)).is_some_and(|(a, b)| std::ptr::eq(a, b))
    }

    pub fn initial(&self, index: u32) -> Option<&T> {
        self.initial.get(index as usize)?.as_deref()
    }
}
