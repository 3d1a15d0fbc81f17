// Package cl has the constants of the OpenCL API that the driver uses, under their names in C without "CL_".
package cl

// Status is an error code, or the state of an event or a build.
type Status int32 //nolint:errname // the API's term, and success is one

func (s Status) Error() string { return errorNames[s] }
