/* What each header of PyTorch that is not on the include path is read as. */
#include <__gp/torch.h>
