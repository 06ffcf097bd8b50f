#include "stub.h"

STUB(pthread_attr_getstack)
STUB(pthread_attr_setstacksize)
STUB(pthread_create)
STUB(pthread_getattr_np)
STUB(pthread_join)
STUB(pthread_key_create)
STUB(pthread_once)
STUB(pthread_setspecific)
STUB(pthread_sigmask)
STUB(pthread_timedjoin_np)
