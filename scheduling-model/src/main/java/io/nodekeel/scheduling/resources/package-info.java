/** Reading what pods and claims ask for, and arithmetic on resource lists. */
@NullMarked
package io.nodekeel.scheduling.resources;

import org.jspecify.annotations.NullMarked;
