/** What a node that is made from an instance template offers. */
@NullMarked
package io.nodekeel.gcp.internal.template;

import org.jspecify.annotations.NullMarked;
