/** What a VM costs. */
@NullMarked
package io.nodekeel.gcp.internal.price;

import org.jspecify.annotations.NullMarked;
