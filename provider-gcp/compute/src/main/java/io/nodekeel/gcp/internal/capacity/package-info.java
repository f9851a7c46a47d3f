/** How many more VMs a group may expect. */
@NullMarked
package io.nodekeel.gcp.internal.capacity;

import org.jspecify.annotations.NullMarked;
