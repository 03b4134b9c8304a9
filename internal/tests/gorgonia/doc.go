// Gorgonia is the guide's recipe for gorgonia's tensors. It is a module of its own, to keep that dependency from users.
package main
