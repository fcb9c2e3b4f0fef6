package weft.runtime;

/** Where a graph's GPU nodes run, unless their own options name an API. */
public enum GpuApi {
  /** Hardware before software, and OpenGL ES before OpenCL. With neither, the CPU if a node can. */
  AUTO,
  GL,
  CL,
  /** On the CPU. No driver is loaded. */
  NONE
}
