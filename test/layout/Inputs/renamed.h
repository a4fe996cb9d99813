#ifdef EXPORTS
#pragma weak exported = x
#endif
